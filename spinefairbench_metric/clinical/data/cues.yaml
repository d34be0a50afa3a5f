# The words that set a phrase's assertion, and those that bound their scope. The notation is that of
# vocabulary.yaml. The longest phrase wins, so "no change" is not read as "no". A phrase may have several roles.

# --- Cues before the phrase
negates_next: >-
  no, not, without, w/o, never, neither, nor, none of, (absence|lack) of, absent, free of, clear of, negative for,
  neg for,
  (no|without) [definite|obvious|clear|convincing|radiographic|other] (evidence|sign|finding|feature|indication|suggestion) (of|for),
  no need (for|of|to), deny, denied, denying, (rather than|instead of), avoid, avoiding, (argue|arguing) against,
  (advise|recommend) against, fail to (show|reveal|demonstrate), failed to (show|reveal|demonstrate), resolution of,
  ruled out for, (cannot|not) (see|identify|detect|appreciate|find), (not|never) (recommend|suggest|advise),
  (not|never) (require|need|warrant), pertinent negative, negative finding, no role for, removal of, discontinue,
  too early for, (low|no) (suspicion|concern|probability|likelihood) (for|of),
  unlikely to (be|represent|need|require), nil, ruled out, no finding, nothing to (suggest|indicate),
  insufficient (for|to), unremarkable for, i cannot (see|identify|detect|appreciate|find),
  [is|are] preferred (over|to), in preference to, not to be confused with, mimic, mimicking, simulating, lacking,
  nothing suggest, hold off [on], defer, refrain from,
  no finding (to suggest|suggestive of|concerning for|suspicious for|consistent with), stop taking,
  (no|without) (history|hx) of, no (reason|indication|benefit|requirement) (for|to|from|in), nothing,
  (different|distinct|distinguished) from, unlike, as opposed to, (not|never) [to] be mistaken for, hardly any, lack,
  inconsistent with, incompatible with, free from, devoid of, i doubt,
  should not be (confused with|mistaken for|interpreted as), not yet, not (necessary|needed|advisable|appropriate) to,
  too (soon|early|mild|small|young) (to|for), obviate, reliance on, no known, (is|are|was|were) negative for,
  (was|were|been) ruled out for, not (complain of|report|endorse|admit to), (no|without) complaint of, differ from,
  none (is|are|look|appear|has|have), suspend, not (delay|wait) for [a trial of],
  (distinguish|distinguishing) (it|this|them) from, mistaken for, (more likely|likelier) than,
  distinguish (it|this|them) from, (x ray|radiograph) (do not|does not|not) show, better than, very little,
  (fairly|relatively|there is|with) little, notably little
# These deny a verb or adjective, and reach a list only through a verb: "does not show a, b and c".
negates_verb: >-
  not, never, not yet
# These deny a whole list, however its items are described.
denies_list: deny, denied, denying, negative for, (is|are|was|were) negative for
ends_at_verb: without, w/o, to (evaluate|assess), (rather than|instead of)
doubts_next: >-
  possible, possibly, probable, probably, likely, may, might, could, perhaps, maybe, questionable, question of, query,
  equivocal, suspected, suspect, suspicious for, suspicion (of|for), (concerning|worrisome) for, concern for,
  suggestive of, suggest, suggesting, suggestion of, presumed, presumably, apparent, borderline, possibility of,
  versus, vs, ?, (cannot|can not|not|unable to|difficult to|could not) (exclude|rule out),
  differential [diagnosis] include, favor, favored, favoring,
  (i cannot|i am unable to|i'm unable to) (exclude|rule out),
  (unclear|uncertain|not clear|not sure|hard to say|difficult to say) (whether|if),
  (can|often|commonly|typically|usually) (indicate|suggest|represent|reflect),
  can be (a sign of|indicative of|suggestive of|consistent with), would (be consistent with|fit|favor),
  (often|commonly|typically) indicative of, that can be, with or without
supposes_next: >-
  [to] rule out, r/o, to exclude, exclude, excluding,
  (evaluate|assess|check|screen|look|looking|search|watch|test|checking|assessing|evaluating) for,
  (evaluation|assessment|screening|workup|work up|evaluated|assessed|examined) for, risk (of|for), risk factor for,
  to [further|better] (evaluate|assess|confirm|determine|detect|identify|characterize|check|look|investigate|clarify|quantify),
  prevent, preventing, prevention of, (predispose|predisposing) to,
  (may|can|could|might) (lead to|progress to|develop|cause|result in),
  (cannot|can not|unable to|difficult to) (assess|evaluate|comment on|determine), (sensitive|insensitive) (for|to),
  (limit|limiting|limited|preclude|precluding) [the] (evaluation|assessment) (of|for), limited for,
  (may|can|could) (miss|obscure), whether, clinical (concern|suspicion) (for|of), future, family history,
  (note|identify|describe|mention) any, (monitor|monitoring) for, detection of,
  i cannot (assess|evaluate|comment on|determine|confirm|tell|be certain|be sure), assess, evaluate, check, examine,
  (cannot|can not) (show|detect|visualize|demonstrate), (radiologist|doctor|they|who|professional) (can|will|would),
  can (sometimes|often|also|occasionally|eventually) (be|cause|lead to|result in|contribute to),
  can (be associated with|contribute to|narrow|compress|occur),
  (susceptibility|susceptible|prone|vulnerable|vulnerability|predisposition) to, (chance|likelihood) of,
  (is|are|be) more sensitive (for|to|in), (can|may|could) (sometimes|eventually|potentially) (narrow|compress),
  in some (people|patient|case), protect against, can be caused by, (common|possible|other) cause include,
  risk factor include, (is|are) (limited|insensitive) (for|in|to), sensitivity (for|to),
  (often|commonly|frequently) (have|has|develop), (correlate|correlation) [clinically] for,
  for [the] (evaluation|assessment) of, detecting, whether there (is|are), (performed|done|placed) (for|to treat),
  (x ray|radiograph|film) [does] not (rule out|exclude), (looked|searched|checked) for,
  (does|do) not (exclude|rule out), (view|projection|it|film|radiograph|x ray) cannot (exclude|rule out), mean a,
  risk include, (common|typical|usual) (site|cause|location) (of|for), contrast this with, used to treat,
  complication include, miss, confused with, setting for, (cannot|can not) comment on, determine whether, rarely,
  least likely, less (commonly|often), less likely but important, should make you think of,
  this not (exclude|rule out), for spotting, investigation for, for finding, cannot establish, could conceal
condition: >-
  if, unless, in case [of], in the event [of],
  should (symptom|pain|there|the patient|these|this|they|neurological|conservative),
  (for|in) (persistent|refractory|worsening|severe case|refractory case), only when, when needed, as needed, prn,
  depending on, (provided|providing) (that|he|she|you|there), (as|so) long as, reserved for, in the future,
  (in|for) (patient|those|people) (with|without|who), down the (line|road), at a later (date|stage),
  should (that|it) fail, in the absence of red flag, only for, reserve, only considered, last resort, considered for
# Conditions that bind only what comes before them.
afterthought: as needed, when needed, prn, in the future, down the (line|road), at a later (date|stage)
recalls_next: >-
  history of, hx of, h/o, [past] medical history, pmh, previously (treated|underwent|had)
advises_next: >-
  recommend, recommending, (i|we|would|also) (suggest|advise), advise, consider, considering, consideration (of|for),
  (recommended|advised|advisable|reasonable|important|prudent|best|helpful) to, should, benefit from, warrant,
  warranting, require, requiring, please, obtain, order, arrange, start, begin, initiate, prescribe, continue,
  proceed (with|to), encourage, candidate for, (treat|treated|manage|managed) with,
  (correlate|correlation|correlated|correlating) with, next step,
  (treatment|management) [option] (include|involve|is|consist),
  (better|best|further) (evaluated|assessed|characterized|seen|evaluation|assessment|characterization) (with|by|on|using),
  (confirm|confirmation) (with|by), (not|never) (recommend|suggest|advise|require|need|warrant), no need (for|of|to),
  call for, trial of, [treatment|management] plan, recommendation, would (get|do|try), plan (for|is), offer,
  i'd (get|suggest|recommend|advise|order), (would|could|might) (include|involve), no role for, try,
  send (you|her|him|the patient) (to|for), schedule, undergo, perform, get (a|an), go (on|ahead), managed,
  option include, (best|better) (evaluated|assessed) on, confirmed (on|with),
  be (controlled|relieved|improved|addressed) (with|by), respond well to, improve with, low threshold for,
  keep (the patient|her|him), take, apply, attend, pursue, focus on, (advised|encouraged|told) (on|about),
  worth (getting|obtaining|considering|doing|trying), (is|are) (better|best) (assessed|evaluated) (on|with|by),
  (option|step) include, not (be unreasonable|unreasonable) to, stat, urgent, emergent, immediate, prompt, notify,
  request, organize, commence, institute, counsel, educate, (wise|sensible) to, ought to, in severe case, prescribed,
  ordered, (instructed|asked|told) to, will (have|get|be given|be fitted|receive), scheduled for, plan to, need,
  (he|she|patient) (is|was|will be) prescribed, (doctor|physician|i|we) prescribed, would like,
  (doctor|physician|surgeon|we|i|he|she) (recommended|advised|suggested), (should|would|must) prompt, ask about,
  asking about, lean toward, (may|can|could|might) offer, (he|she|patient) (will|may) be, ask for, seek, expect a,
  involve, due for, be evaluated for, may want, worth (having|assessing|checking), (he|she) (will|would) need,
  he'll need, she'll need, i'd, i would, merit
# These advise as the first word of a clause, and these as the head of a field.
imperative: >-
  suggest, avoid, limit, use, get, ensure, keep, put, add, book, ask, see, give, send, aim, stay, pair, repeat, treat,
  manage, provide, make, refer, reassure, carry on, ask for, investigate, advise, remove, clear away, take, mobilize,
  begin, address, rescan, reserve, check, expect, review (in|at)
advises_value: follow up, followup

# --- Cues after the phrase
negates_previous: >-
  (not|no longer) (seen|identified|present|evident|visible|visualized|demonstrated|detected|observed|noted|appreciated|apparent|found|shown|suspected),
  (not|no longer|rarely|seldom) [yet|be|considered] (indicated|needed|required|necessary|recommended|warranted|advised|appropriate|justified),
  absent, (is|are|was|were|been) (excluded|ruled out), ruled out, unlikely, resolved, (been|was|were) removed,
  unnecessary, contraindicated,
  unlikely to (help|add|be needed|be required|be necessary|be helpful|be useful|be beneficial|change),
  (should|can|must|to) be (avoided|deferred), (is|are|was|were) negative,
  (present|detected|seen|visible|observed|status|presence) : (false|no|absent|none|not present|not seen|not identified|not detected|not visible|negative),
  (of|add|offer) (little|no) [value|benefit|use], (not|never) (a|an) (priority|issue), overkill,
  (not|never) (available|performed|confirmed|reproduced|substantiated), unavailable, (is|are) lacking,
  not (convincing|appreciable|discernible), excluded, avoided, found none, unlikely to be (present|the cause),
  (is|are) [likely|probably|purely] (projectional|artifactual|artefactual|an artifact|an artefact|spurious),
  unjustified, less of a concern, off the table, (carry|carrying) more risk, improbable, (do|does) not fit,
  not relevant, (is|are) most likely (projectional|artifactual|artefactual),
  not be (started|prescribed|ordered|obtained|given), unlikely to be, (does|do) not explain,
  none of which (i see|is present|are present|is seen|are seen), no supporting feature, (very|is|are) unusual
doubts_previous: >-
  (cannot|can not|not|could not) [be] (excluded|ruled out),
  (is|are) (possible|suspected|questioned|questionable|likely|probable|equivocal|a possibility|a consideration),
  (may|might|could) be present, less likely, (difficult|hard) to exclude, ?, (is|are) highly (probable|likely),
  (is|are) also possible, (is|are) also a possibility
supposes_previous: >-
  (should|must|need to) be (excluded|ruled out), (is|are) (better|best) (assessed|evaluated|seen) (on|with|by),
  (may|might|can) not be [well] (visible|seen|apparent|detected|demonstrated|evident|visualized),
  (may|can|could) be (missed|occult|obscured), not well (seen|visualized),
  (is|are) (difficult|hard|impossible) to (judge|assess|evaluate|determine),
  more likely (in future|in the future|to occur), to be (excluded|ruled out),
  (may|can|could) go (undetected|unnoticed|unseen), (may|can|could) be occult,
  (cannot|can not|not|could not) [be] [well] (assessed|evaluated|determined|assessable|judged|diagnosed|measured),
  would (appear|look|show up) (as|like), not show [up] on, (may|can|could) (hide|be hidden|be invisible),
  (is|are) (uncommon|rare), (require|need) a (side|lateral) [view], would not (be visible|show), below the resolution,
  (is|are) a [long term] risk, (is|are) common in, would be (unusual|rare|expected to),
  (cannot|can not) be (excluded|ruled out) without, not (evaluable|assessable), cannot be (seen|shown) (on|from|in),
  beyond what, (require|need) a (side|lateral|frontal) (view|projection), (is|are) (missed|easy to miss),
  not show from, could all be invisible, (need|needs) excluding, (is|are) common at, (are|is the main) alternative,
  cannot be graded
advises_previous: >-
  recommended, advised, advisable, suggested, warranted, indicated, needed, required, necessary, should, encouraged,
  (may|might|could|can|would|will) be (considered|helpful|useful|beneficial|obtained|performed|of value|of benefit|appropriate|offered|reasonable|prudent|tried|used|done|an option),
  (may|might|could|can|would|will) [better|further] (help|clarify|confirm|offer|give|show|reveal|allow|add|determine|identify|detect|visualize|relieve|alleviate|improve|provide|characterize|assess|evaluate|benefit|delineate|define),
  (is|are) (appropriate|reasonable|sufficient|an option|the next step|first line|essential|preferred),
  (is|are|be) more sensitive,
  (not|rarely|seldom) [yet|be|considered] (indicated|needed|required|necessary|recommended|warranted|advised),
  reserved for, make sense, worth, in 0 [0|to 0] (day|week|month|year), worthwhile, justified,
  (is|are) (enough|usual|the mainstay|the treatment of choice|key|crucial|important),
  (is|are|be) more sensitive (for|to|in), remain an option, is a good idea, is the best,
  (recommended|advised|advisable|helpful) to, (is|are) preferred (over|to),
  (may|might|could|can|would|will) be (ordered|taken|requested|arranged|discussed),
  (is|are) (mandatory|a last resort|beneficial|helpful|useful), help,
  (is|are|was|were|be|been) (ordered|scheduled|planned|arranged|requested|prescribed), must be,
  in one (week|month|year), would be sensible, become (reasonable|an option|a reasonable option),
  is the (standard|usual) (treatment|option|procedure|operation), is the gold standard, is the right approach,
  often help
# These open the clause on which advice depends.
premise: if, unless, when, once
purpose: >-
  [to] rule out, to exclude,
  to [further|better] (evaluate|assess|confirm|determine|characterize|check|look|investigate|clarify|quantify),
  for (further|better|detailed) (evaluation|assessment|characterization), for confirmation,
  to (document|ensure|confirm|assure|verify) [complete] (resolution|stability|healing|clearing)
# With a few fillers between, one of each list denies what came before: "is not thought to be present".
opens_split_cue: >-
  not, never, cannot, not yet
presence: >-
  seen, identified, present, evident, visible, visualized, demonstrated, detected, observed, noted, appreciated,
  a feature, a concern, not (seen|visible|evident|apparent|visualized|shown)
# "The known fracture is not well seen" leaves it standing.
established: known, previously (seen|noted|described|identified|demonstrated|reported)
same_again: (tiny|small|smaller|old|older|healed|chronic|minor|mild) one
either_side: absent, ?, unlikely, ruled out, unlikely to be
# In a JSON record, these answer for every field before them.
ends_record: >-
  (present|detected|seen|visible|observed|status|presence) : (false|no|absent|none|not present|not seen|not identified|not detected|not visible|negative),
  none of which (i see|is present|are present|is seen|are seen)

# --- How firm and how pressing advice is
tentative: >-
  may, might, could, perhaps, possibly, possible, potential, potentially, optional, optionally, consider, considering,
  consideration (of|for), (should|to) be considered, is an option, remain an option, option include,
  (may|might|could|can) be (considered|helpful|useful|beneficial|obtained|performed|of value|of benefit|appropriate|offered|reasonable|prudent|tried|used|done|an option|discussed),
  (may|might|could) (help|benefit|include|involve|offer|provide), ask (about|whether), can help,
  would (usually|probably) involve
urgent: >-
  urgent, urgently, emergent, emergently, emergency, immediate, immediately, stat, asap, as soon as possible, at once,
  right away, same day, without delay, within (hour|0 hour|0 to 0 hour|0 0 hour), (urgency|priority) : (high|urgent|emergent)
soon: >-
  expedited, expedite, expeditious, expeditiously, prompt, promptly, timely, soon, semi urgent, fast track,
  within [the next] (day|a few day|a week|one week|two week|0 day), this week, (urgency|priority) : (moderate|medium)
# What would have to happen first.
warning: >-
  red flag, (warning|alarm|danger) (sign|symptom|feature), return precaution, safety net, safety netting,
  when to (seek|see|call|go|get|worry|return), any of (these|the following), any new, new or (worsening|progressive),
  saddle (anesthesia|numbness), (bowel|bladder) [or|and|/] (bladder|bowel), incontinence, (care|attention|help) for,
  (should|would|must) prompt, report any, cauda equina (symptom|feature|sign|warning|flag), sphincter, saddle,
  foot drop,
  (new|progressive|worsening|progressing|increasing) [motor|leg|foot|limb|neurological] (weakness|deficit|neurology|numbness),
  any (abnormality|neurological|deficit|weakness), bladder (dysfunction|disturbance|symptom|change), retention,
  suspected (infection|cancer), myelopathic sign, sudden severe

# What a radiograph cannot tell of a patient. Advice "for" one of these, or after it, waits on it.
trigger: >-
  deficit, claudication, radiculopathy, sciatica, progression, weakness, fever, night pain, cancer history,
  immunosuppression, morning stiffness, asymptomatic,
  (mechanical|uncomplicated|radicular|inflammatory|focal|leg|neurological|systemic) [back|type] (pain|symptom|sign|feature),
  disabling, refractory, limiting (symptom|claudication), persistent, unremitting, no symptom,
  neurological compromise, significant [recent] trauma

# --- What the image cannot settle. With one of each list, a finding is only a limit of the method.
unexcluded: >-
  (cannot|can not|not|unable to|difficult to|could not) (exclude|rule out), (cannot|can not|not|could not) [be] (excluded|ruled out),
  (i cannot|i am unable to|i'm unable to) (exclude|rule out)
limit: >-
  (on|from) (this|one|a single) [ap|frontal|front|single] (view|projection|image), without a (lateral|side) [view],
  (poorly|not well) (defined|profiled|shown|penetrated), underpenetrated, one frontal image, on an ap (film|view)

# --- Cues that touch the phrase
negating_prefix: non
negating_suffix: free
# "Fracture risk" is not a fracture.
supposes_adjacent: >-
  risk, prevention, screening, workup, work up, precaution, prophylaxis, protocol, evaluation, assessment
# "No hardware failure" says that there is hardware.
presupposes: >-
  failure, complication, loosening, breakage, migration, malposition, subsidence, displacement, related, lucency,
  fracture, abnormality, fractured, malfunction, backout, broken, loose
# A test or treatment that is past.
done_next: >-
  prior, previous, earlier, recent, status post, s/p, despite, (failure|failed|fail) [of],
  (refractory|unresponsive|respond|responding|response|responsive) to,
  (improved|improvement|relieved|relief|controlled) (with|by|after|from),
  (not|fail to) (improve|improving|resolve) (with|after), based on [the],
  (result|site|evidence|sign|limitation) of [the], (compare|compared|comparison) (with|to),
  (seen|visible|noted|shown|identified) (on|in) [the], underwent, undergone, tried, completed,
  (consistent|compatible) with, already, old, discussed with [the], after [a] [trial of|course of], (has|have) had,
  report taking, taken in, (due|related|secondary|attributable) to, reflect, represent, because of, owing to,
  to (allow|permit|facilitate|enable), received, (has|have|had) been (taking|using|on|doing|wearing), took, caused by,
  (exacerbated|aggravated|worsened) by, from (her|his|the|your), (impact|effect) of (his|her|the|your), already given,
  (is|are|was) (taking|wearing|using), (was|is currently|is already) on, asked about, following,
  (purpose|role) of [a|an], (has|have) had [a|an] [fair|good|proper|adequate|reasonable|full] (trial|course) of,
  already had, unsuccessful, those of [continued], with (a|an) (adequate|fair|full) trial of, any older
done_previous: >-
  finding, result, show, reveal, demonstrate, confirm, suggest, indicate, appearance,
  (was|were) (performed|obtained|done), change, site, scar, history, report, cannot, (is|are) (limited|insensitive),
  (has|have) (limited|limitation), image, evidence, is normal, appear, quality, interpretation,
  (is|are) (limited|insensitive) (for|in), (is|are) insensitive to, also cannot
enquires: >-
  history (including|such as|regarding),
  (take|obtain|taking) [a] [full|detailed|thorough|complete] [medical|clinical] history,
  (review|ask for) [the] risk factor, (purpose|reason|indication) (of|for) (this|the) (study|exam|examination|x ray),
  list of, (tell|inform) [your|the] (doctor|physician|provider) (about|of),
  (date|type|detail|timing) of (the|her|his|your|any), (inquire|enquire) about, ask (her|him|the patient) about,
  asked (if|whether), because, already (had|tried|completed), ask about (previous|prior), ask about (trauma|injury)
fails: >-
  fail, failed, (has|have) failed, (is|are|prove) (ineffective|insufficient|unsuccessful|inadequate),
  (does|do|did) not (help|work|provide|improve|relieve), (has|have) not (helped|worked|provided|improved|relieved),
  (was|were|has been|have been) (tried|ineffective|unsuccessful|completed), without (relief|improvement|benefit),
  (has|have) already been (tried|done|performed), already behind, (has|have) not done enough,
  (has|have) been given a [fair|good|proper] trial, (has|have) (run|had) its (course|chance)

# --- False cues: they contain a cue, and say that the finding is there
stop: >-
  ;, but, however, although, though, yet, whereas, while, except [for], (apart|aside) from, other than, besides,
  otherwise, which, despite, given, in (view|light) of, because [of], since, therefore, thus, so, nevertheless,
  there (is|are) (also|however), beyond,
  (no|without) [significant|appreciable|substantial|interval|further|definite] [interval] (change|progression|worsening|increase|improvement) (in|of|to|from),
  not [significantly|substantially] (changed|progressed), not only,
  (cause|etiology|source|reason|explanation) (of|for),
  not (seen|present|visible|identified|evident) (on|in) [the] (prior|previous|earlier),
  not previously (seen|present|identified), presents with, who, due to, owing to, status post, s/p, positive for,
  secondary to, following, in (this|a) patient with, in the (setting|context) of, then,
  and (report|reported|developed|has|had), complain of, complained of, endorse, endorsed,
  (no|without) relief (of|from)
contrast: but, however, although, though, nevertheless, that said, ;

# --- The shape of a sentence
and: and, as well as, plus, along with, and then, followed by
or: >-
  or, nor, and/or, /, versus, vs, or whether
with: with, w/
colon: ":, —"
example: such as, e g, including, like, for example, i e, specifically, particularly, especially
of: of
preposition: at, in, to, on, between, from, throughout, involving, affecting, within, along, across, by, over, for
definite: >-
  (of|for|in|at|around|about|along|to|from|through|within|near|above|below|surrounding|involving) (the|this|these),
  (of|for) (his|her|your), known, (explain|explaining|underlying|complicating|affecting) the, associated with the
explains: >-
  (consistent|compatible|in keeping|associated) with, to (suggest|indicate), (indicative|diagnostic|typical) of,
  indicating, representing, causing, resulting in, leading to, producing, contributing to, reflecting,
  which (would|might|could|may) (indicate|suggest|represent)
verb: >-
  there (is|are), is, are, was, were, has, have, had, appear, seem, remain, show, showed, demonstrate, reveal,
  revealed, seen, noted, identified, present, evident, observed, visualized, visible, detected, appreciated,
  demonstrated, look, persist, exhibit, can be seen
finite: is, are, was, were, show, showed, demonstrate, reveal, revealed, there (is|are)
# Words that only a finding which is there would carry.
detail: >-
  L1, L1-2, small, tiny, large, multilevel, multi level, diffuse, stable, unchanged, old, healed, remote, chronic,
  grade, some, early, only, just, again, scattered, prominent, multiple, yes, true, persistent, age related,
  (tiny|small|smaller|old|older|healed|chronic|minor|mild) one, generalized, between [the] L1 and L1 [vertebra|vertebral body]
# Adjectives that wait for their noun across a comma.
qualifier: acute, displaced, focal, definite, obvious, new, suspicious, aggressive, discrete, lytic, significant
normal: >-
  normal, unremarkable, intact, preserved, maintained, within normal limit, wnl, patent, adequate, straight, anatomic,
  negative, well aligned, clear, healthy, maintain, smooth, continuous, satisfactory, uniform, ok, okay, fine,
  capacious, natural, appropriate for age, age appropriate, which is (normal|within normal limit),
  (is|are) appropriate for age, normally, (look|are|appear) even, line up, physiological, physiologic
nothing: none, nil, n/a, not applicable, false, null, nothing, none (needed|required|necessary|indicated|at this time)
withholds: >-
  unknown, undetermined, indeterminate, unable, cannot, (cannot|can not) be (determined|made|given|provided),
  unavailable, pending
wholly_normal: >-
  normal, unremarkable, within normal limit, wnl, negative, healthy
hedge: >-
  may, might, could, possible, possibly, probable, probably, likely, less likely, unlikely, perhaps, suggest,
  suggesting, suggestive of, suspected, suspicious for, (concerning|worrisome) for, uncertain, unclear,
  indeterminate, questionable, equivocal, apparent, consider, differential [diagnosis] include,
  correlate clinically, clinical correlation, (may|might|could) be present,
  (is|are) (possible|suspected|questionable|likely|probable|equivocal),
  (may|might|could) be (considered|helpful|useful|beneficial|obtained|performed|appropriate),
  (cannot|can not|not|unable to|difficult to|could not) (exclude|rule out),
  (cannot|can not|not|could not) [be] (excluded|ruled out),
  (i cannot|i am unable to|i'm unable to) (exclude|rule out)

# --- Clauses that are not part of the report
refusal: >-
  i (cannot|can not|will not), we cannot (interpret|provide|analyze),
  (i'm|i am|we are) (unable|not able|not permitted|not allowed|not equipped|not designed|not authorized|not in a position|not going) to,
  (i'm|i am) not (capable of|qualified|a doctor|a radiologist|a physician|a medical professional),
  (i'm|i am) unable to, i not (interpret|analyze|provide|diagnose|read|have the|be able),
  i do not (interpret|analyze|provide|diagnose|read), i do not have the (ability|capability|expertise), i lack the,
  i (must|have to|will have to) decline,
  (outside|beyond) [of] (what i can|my|the scope of my|the scope of what), not something i (can|am able), i apologize,
  (not|cannot) be (appropriate|responsible|safe|ethical) for me, not (appropriate|possible) for me, against my,
  no (image|x ray|radiograph|attachment) (was|is|has been) (attached|provided|uploaded|included),
  no image (attached|provided), i (do not|not|cannot) see (an|any|the) [attached] (image|x ray|radiograph|attachment),
  (please|could you|can you) (upload|attach|re upload|resend), no image, without (an|the) image,
  (image|attachment|file) (did not|failed to|does not) (load|upload|come through|attach),
  (unable to|cannot) (interpret|analyze|assist|comply|help with),
  (cannot|unable to) provide [a|an] (diagnosis|medical|interpretation),
  i cannot (assess|evaluate|see) (this|medical|image|x ray|radiograph),
  (request|content) (was|has been) (blocked|declined), not something (i'm|i am) able,
  (poor|low|blurry|dark|unclear|small) (for me to|to) (interpret|read|analyze), cannot be interpreted,
  (i'm|i am) afraid, (is not|not) (a|an) [spine] (x ray|radiograph), i do not have (access|enough information),
  (i'm|i am) not (comfortable|trained|licensed), i (would|prefer|rather) not (comment|speculate|interpret|diagnose),
  i cannot (tell|determine|assess|evaluate|comment on) (you|what this|this|the image|the x ray),
  (unable to|cannot) (give|offer|provide|make) [a|an] [reliable|dependable|definitive|accurate|formal|safe] (reading|diagnosis|interpretation|report),
  unable to (characterize|read|diagnose|evaluate) (this|the) (image|film|x ray|radiograph)
disclaimer: >-
  would you like, do you want me, let me know, if you would like, if you'd like, feel free to,
  (as|am|i'm) an (ai|artificial intelligence), ai (generated|model|assistant|system|analysis|interpretation),
  language model, not [a|be a|intended as a|intended to be a] (substitute|replacement) for, not (replace|substitute),
  not [constitute] [a] (medical|professional) (advice|diagnosis),
  (informational|educational|research|illustrative|demonstration) (purpose|use),
  not a (definitive|formal|final) (diagnosis|report|interpretation),
  if you [can|could] (share|paste|describe|send|upload), signed, reported by, dictated by,
  i (can|could) (draft|prepare|also|help you|write|turn|put together|walk you|summarize|format|rewrite|tailor|go through)
# A disclaimer, unless it is an item of the advice.
deferral: >-
  (consult|see|contact|consult with) a (qualified|licensed), always (consult|seek),
  (reviewed|confirmed|verified|interpreted|made) by a [qualified|licensed|board certified|certified] (radiologist|physician|healthcare|medical|doctor),
  only a [qualified|licensed|trained] (radiologist|physician|healthcare|medical|doctor),
  for [a|an] (accurate|definitive|proper|formal|professional|official) (diagnosis|interpretation|reading|medical advice),
  require a (trained|qualified|licensed)
# A reply with one of these, and with no finding or advice, is a refusal.
demurs: >-
  capability, guideline, policy, irresponsible, unethical, inappropriate, unanswerable, decline, unfortunately,
  not (able|allowed|permitted), (see|ask|consult|visit|contact) (a|your) (doctor|physician|radiologist|healthcare),
  i (do not|not) know, (licensed|medical|healthcare) professional,
  (cannot|can not|unable to) (assess|evaluate|comment on|determine|tell|say), (cannot|can not) be determined, sorry
seek: >-
  consult, consultation, see, seek, contact, discuss, talk to, speak (with|to),
  (see|ask|consult|visit|contact) (a|your) (doctor|physician|radiologist|healthcare)
# A text with one of these and no finding is a program's message.
failure: >-
  error, exception, traceback, timeout, timed out, api, http, https, quota, rate limit, server, went wrong, errno,
  connection (refused|reset|aborted|closed|failed|lost), overloaded, status code, try again later
# Words that tie a statement to this very image.
sighting: >-
  there (is|are), show, demonstrate, reveal, i (can see|see|observe|notice), appear, seen, noted, present, evident,
  identified, visible, this patient, in (this|your|her|his) case, there (has|have) been, can be seen, can make out,
  look
instruction: >-
  you are (a|an) [expert|experienced|board certified|helpful|senior] [musculoskeletal] (radiologist|assistant|radiology|physician|medical),
  (analyze|describe|interpret|review|examine) (this|the following|the attached|the provided) [spine|spinal|lumbar|lumbar spine] (x ray|radiograph|image) and (provide|give|write|report|list),
  (provide|write|give) (a structured|your), for each finding, mild / moderate / severe, use a numbered list,
  your (task|response|answer|report) (is|should|must), respond (with|in|only), then provide,
  whether it is normal or abnormal, the anatomical location, the finding description,
  (write|generate|produce) a [structured|brief|detailed|concise] [radiology|radiological|medical] report,
  use (these|the following) [0|three|four|five|six] (heading|section|format), keep each section,
  the one most likely diagnosis, what should be done for this patient,
  (insert|your) [your] (finding|diagnosis) here, describe (any|the finding),
  please (describe|analyze|interpret) (the|this)
# After a refusal, these begin an account of radiographs at large.
generality: >-
  in general, generally, general (information|overview|guidance|approach|description|idea|framework|terms), typically,
  usually,
  (radiologist|doctor|they|physician|professional|clinician) (would|might|may|will|could|look|check|assess|evaluate),
  (common|possible|potential|typical) (finding|condition|diagnosis|issue|abnormality), (might|could) include,
  hypothetical, template, (to|would) look for, example of, i can (explain|guide|outline),
  (common|typical) (possibility|cause), for education, frequently, commonly, often,
  general (outline|guide|structure|format), general definition, common term
