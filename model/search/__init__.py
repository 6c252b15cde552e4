"""Ways to choose target tokens. All of them drive the same decoder step."""
