"""What is true of a loss with more than two classes. The last axis of an array is the class."""
