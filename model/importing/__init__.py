"""T5 and Marian models, as Hugging Face's libraries save them, turned into ordinary model folders."""
