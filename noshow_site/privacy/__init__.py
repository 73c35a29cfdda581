"""What is kept about patients, and for how long. It is here because it reaches into every package."""
