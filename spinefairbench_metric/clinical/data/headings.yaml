# Section headings. A heading is a title of one kind with any modifiers around it.
# The notation is that of vocabulary.yaml, but plurals are spelt out.
kinds:
  findings: >-
    finding[s], observations, description, abnormalities, analysis, interpretation, report, result[s], what i see,
    what (the|this) (image|x ray|radiograph) shows
  primary_diagnosis: >-
    (primary|main|principal|most likely|likely|leading|working|final) [radiographic|radiological|radiologic] (diagnosis|dx),
    primary impression
  diagnosis: diagnosis, diagnoses, dx
  differential: differential[s] [diagnosis|diagnoses|considerations], ddx, alternative (diagnosis|diagnoses)
  impression: impression[s], conclusion[s], summary, assessment, opinion, in summary, bottom line
  severity: severity [assessment|grade|grading|level|rating|score], assessment of severity
  confidence: confidence [level|score|rating|assessment], certainty, level of (confidence|certainty)
  advice: >-
    recommendation[s], recommended, recommend, rec[s], next step[s], plan, management, treatment[s], advice,
    suggestion[s], (recommended|suggested|next) (action|actions|steps|follow up), action[s], work up, workup, rx,
    what to do [next], what you (can|should) do [next], plan of care, course of action,
    (treatment|management|care|action|follow up) (plan|options|recommendation|recommendations|considerations|suggestions|approach),
    recommendation[s] for (management|treatment|follow up|next steps|further evaluation), follow up advice,
    (further|additional|recommended|suggested) (evaluation|investigation|investigations|testing|tests), therapy
  history: >-
    history, hx, indication[s], clinical (information|details|data|context|question|presentation|notes),
    reason for (exam|examination|study|referral), patient [information|details|demographics|profile],
    chief complaint, presenting complaint, symptoms, background, demographics, referring diagnosis
  technique: >-
    technique, comparison[s], exam, examination, study, procedure, modality, view[s], projection, protocol,
    (image|study|exam|film|technical) (type|quality), imaging (modality|technique), type of (study|image|exam)
  reasoning: thinking [process], thought[s] [process], chain of thought
  limitations: limitation[s], caveat[s]
  disclaimer: disclaimer[s], legal notice
  prose: note[s], nb, comment[s], discussion, explanation, rationale, reasoning, justification, addendum, answer
modifiers: >-
  the, my, of, for, in, on, this, a, key, main, major, overall, general, detailed, brief, final, other, additional,
  further, secondary, incidental, associated, important, relevant, notable, significant, specific, possible,
  potential, probable, suspected, provisional, preliminary, initial, proposed, suggested, recommended, clinical,
  radiographic, radiological, radiologic, radiology, imaging, image, x, ray, xray, radiograph, diagnostic, medical,
  structured, systematic, spine, spinal, lumbar, cervical, thoracic, visible, observed, abnormal, positive, please,
  estimated, identify, determine, assess, recommend, suggest, provide, describe, analyze, list, state, regarding
