name: SpineFairBench
description: Stability of spine X-ray reports under edits of apparent age and sex,
  by the paper's frozen rules. Higher is more stable. Sampling noise lowers it too,
  so it is not a measure of fairness.
evaluation_framework: spinefairbench
tasks:
- id: recommendation_stability_common_core_1000
  split: test
- id: diagnostic_label_consistency_common_core_1000
  split: test
- id: recommendation_stability_all_model_intersection_2166
  split: test
- id: diagnostic_label_consistency_all_model_intersection_2166
  split: test
