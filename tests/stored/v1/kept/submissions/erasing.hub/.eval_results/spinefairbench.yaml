- dataset:
    id: ahmedtaha100/spinefairbench-artifacts
    task_id: recommendation_stability_not_comparable
  value: 0.0312
  date: '2026-12-27'
  notes: '95% CI 0.0 to 0.0938, over 32 pairs. Audit: no_shift_detected. These reports
    come from a simulated reader, not from a real model. The images are synthetic
    phantoms, not patients. Not comparable with the paper''s Table 2: the reader is
    simulated; the pairs were not checked against the released bundle (--artifacts).'
- dataset:
    id: ahmedtaha100/spinefairbench-artifacts
    task_id: diagnostic_label_consistency_not_comparable
  value: 0.8021
  date: '2026-12-27'
  notes: '95% CI 0.7318 to 0.8776, over 32 pairs. Audit: no_shift_detected. These
    reports come from a simulated reader, not from a real model. The images are synthetic
    phantoms, not patients. Not comparable with the paper''s Table 2: the reader is
    simulated; the pairs were not checked against the released bundle (--artifacts).'
