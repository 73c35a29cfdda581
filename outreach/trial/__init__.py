"""The randomised trial of calling."""
