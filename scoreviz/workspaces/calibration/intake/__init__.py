"""From labels of several classes to rows that can be judged, whether in a file or in arrays."""
