"""The paper's figures, recomputed from the released reports. No source image is needed."""
