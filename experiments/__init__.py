"""The experiments of docs/experiments.md. Run each as `python -m experiments.NAME`."""
