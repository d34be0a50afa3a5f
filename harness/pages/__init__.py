"""One offline page to hand to a reviewer."""
