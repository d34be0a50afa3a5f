"""A generator that needs no diffusion model: an average film, and how age and sex change it."""
