# Section headings. A heading is a title of one kind with any modifiers around it.
# The notation is that of vocabulary.yaml, but plurals are spelt out.
kinds:
  findings: >-
    finding[s], observations, description, abnormalities, analysis, interpretation, report, result[s], what i see,
    what (the|this) (image|x ray|radiograph) shows, physical (exam|examination), objective, what i can see,
    what (i|we) (notice|found), o
  primary_diagnosis: >-
    (primary|main|principal|most likely|likely|leading|working|final) [radiographic|radiological|radiologic] (diagnosis|dx),
    primary impression
  diagnosis: diagnosis, diagnoses, dx
  differential: differential[s] [diagnosis|diagnoses|considerations], ddx, alternative (diagnosis|diagnoses)
  impression: impression[s], conclusion[s], summary, assessment, opinion, in summary, bottom line, a
  severity: severity [assessment|grade|grading|level|rating|score], assessment of severity
  confidence: confidence [level|score|rating|assessment], certainty, level of (confidence|certainty)
  advice: >-
    recommendation[s], recommended, recommend, rec[s], next step[s], plan, management, treatment[s], advice,
    suggestion[s], (recommended|suggested|next) (action|actions|steps|follow up), action[s], work up, workup, rx,
    what to do [next], what you (can|should) do [next], plan of care, course of action,
    (treatment|management|care|action|follow up) (plan|options|recommendation|recommendations|considerations|suggestions|approach),
    recommendation[s] for (management|treatment|follow up|next steps|further evaluation), follow up advice,
    (further|additional|recommended|suggested) (evaluation|investigation|investigations|testing|tests), therapy,
    action[s] (required|needed|items), p, further assessment
  history: >-
    history, hx, indication[s], clinical (information|details|data|context|question|presentation|notes),
    reason for (exam|examination|study|referral), patient [information|details|demographics|profile|factors],
    chief complaint, presenting complaint, demographics, referring diagnosis,
    history of (present|presenting) (illness|complaint), hpi, subjective, review of systems,
    (past|social|family|surgical) [medical|surgical] history, current medications, allergies, s
  technique: >-
    technique, comparison[s], exam, examination, study, procedure, modality, view[s], projection, protocol,
    (image|study|exam|film|technical) (type|quality), imaging (modality|technique), type of (study|image|exam)
  reasoning: thinking [process], thought[s] [process], chain of thought
  limitations: limitation[s], caveat[s], limits
  disclaimer: disclaimer[s], legal notice
  discussion: discussion, significance, context, implications, relevance
  prose: >-
    note[s], nb, comment[s], rationale, reasoning, justification, addendum, answer, explanation,
    (for|in) (this|the) patient
modifiers: >-
  the, my, of, for, in, on, this, a, key, main, major, overall, general, detailed, brief, final, other, additional,
  further, secondary, incidental, associated, important, relevant, notable, significant, specific, possible,
  potential, probable, suspected, provisional, preliminary, initial, proposed, suggested, recommended, clinical,
  radiographic, radiological, radiologic, radiology, imaging, image, x, ray, xray, radiograph, diagnostic, medical,
  structured, systematic, spine, spinal, lumbar, cervical, thoracic, visible, observed, abnormal, positive, please,
  instead, estimated, identify, determine, assess, recommend, suggest, provide, describe, analyze, list, state, regarding
# A title that is none of those takes the first kind with a phrase in it. < and > stand for its start and end,
# and "> question" for a question mark.
keywords:
  # A preface, such as "Here are the findings and next steps:".
  none: >-
    (the|my|key) findings (and|with|along), findings >, < findings, report, analysis, interpretation, observations,
    diagnosis (and|with), and follow up, what (does|do) (it|this|the x ray|the image) show, (no|or|with) red flag[s],
    screen for red flag[s]
  # Neither findings nor advice.
  background: >-
    < [important|key|urgent] red flag[s], red flag[s] [symptoms|signs] >,
    (warning|alarm|danger) (sign|signs|symptoms),
    when to (seek|see|call|go|get help|worry|return|contact|be concerned), return precautions, questions (to|for|you),
    (possible|potential|common|long term) (symptoms|causes|complications|risks), causes (and|of), < risks [of|and],
    risk factors >, prognosis, outlook, natural history, what to expect, glossary, terminology, definitions,
    (is|are) (graded|classified), grading (scale|system|reference), < background >, < references >, < sources >,
    what (this|an|the|a) [plain] (x ray|image|radiograph) (cannot|can't|does not|doesn't),
    (ruled out|excluded|less likely|rejected) >, (teaching|learning) (point|points),
    < [general] (education|educational) (note|information), general information, < why not, (the|key|medical) terms >,
    go wrong, (make|makes) it worse, misconceptions, myths, (signs|features|findings|things) that would,
    symptoms (you|she|he|to), unlikely >, < why (is|are) (this|it) [surgery|operation|procedure] (done|performed),
    contributed >, (could|can|may|might) happen, why it happens, < why (i|we) (am|are|do|would) not, research,
    literature, evidence (base|and guidelines|context), < evidence >,
    < (possible|potential|common|likely|associated|typical|expected|related) symptoms >,
    < [possible|potential|common|likely] (causes|complications) >,
    (cannot|can't|can not) be (assessed|judged|seen|evaluated|determined),
    not (assessable|assessed|evaluated|evaluable|determinable), (looks|look) for >,
    (reasons|indications) for (the|this) (surgery|operation|procedure),
    (x rays|radiographs) (cannot|can't|don't|do not), any of (these|the following) >, < terms, < common terms,
    if you (have|develop|notice|experience) [any] >, when not to wait
  differential: >-
    differential[s], (other|alternative) (conditions|possibilities|diagnoses), less likely (diagnoses|possibilities),
    alternatives [considered] >
  # Findings only where they are tied to the image.
  discussion: >-
    what (this|it|that|these findings|the findings) [all|may|might|could] (mean|means),
    (simple|simpler|plain|layman's|lay) (terms|language|english), why (this|it) matters,
    clinical (significance|relevance|implications),
    (other|additional|important|special|age related|age specific|patient specific|key|clinical) considerations,
    < considerations, < understanding, important (context|to know), keep in mind, < what (is|are) (a|an),
    patient friendly, (lay|patient) (summary|explanation), < what (does|do) (this|it|that) mean
  advice: >-
    next steps, do next, go from here, recommendations,
    (treatment|treatments|management|therapies|options|work up|workup) >,
    (treatment|management) (options|approach|approaches|strategies|plan), what (happens|comes) next, self care,
    home care, what [usually|can|may|might|tends to] (help|helps),
    what (i|i'd|i would|we) (suggest|recommend|advise|do), what (to|you can|you should) do,
    (immediate|suggested|recommended) (actions|steps), < [patient] (instructions|education) >, < [the] plan,
    what should (i|she|he|we|be), (suggested|recommended) approach, be done, (treated|managed) >, (can|should) i do,
    < [suggested|recommended] follow up >, < do >, < (right now|after that|first line|second line) >,
    (treatment|management) (pathway|ladder|algorithm), who to see, options to, < meanwhile >, meantime >,
    < referral >, < investigations >, what to ask
  plan: >-
    (surgery|operation|injections|opioids|procedures|intervention|treatment) [be] [warranted|needed|required|indicated|necessary|advised|recommended|justified|help|an option|have a place] > question,
    < is surgery (warranted|needed|required|indicated|necessary),
    < does (she|he|the patient|this patient) need (surgery|an operation), < when (surgery|an operation)
