"""The paper's figures, recomputed from the released reports."""
