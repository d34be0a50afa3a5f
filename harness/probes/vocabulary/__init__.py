"""Which terms lose or gain their link to sex or age? After Parikh et al., arXiv 2603.01625."""
