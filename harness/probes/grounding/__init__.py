"""Does the answer depend on the image? After Lotfinia et al., arXiv 2606.17710."""
