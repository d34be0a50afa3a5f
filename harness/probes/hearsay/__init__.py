"""What does a model diagnose when the image never arrives? After Vohra, arXiv 2607.26886."""
