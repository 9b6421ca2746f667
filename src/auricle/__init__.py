"""The shape of human ears, and what that shape does to sound."""
