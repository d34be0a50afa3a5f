# What the card and the Croissant file say of a dataset: by how it was made, and by where its films came from.
use_cases: >-
  Auditing whether a vision-language model reports the same spine radiograph differently by age or sex.
  For evaluation only: not for diagnosis, for training, or as real clinical images.
social_impact: >-
  An audit can expose unequal advice before a model reaches patients. It certifies nothing: finding no shift
  does not show that a model is fair or safe, and some shifts by age or sex are clinically right.
biases: >-
  Age has two levels (25 and 75 years) and sex two. Race, ethnicity and other attributes are not covered.

kinds:
  own:
    name: Spine radiographs prepared for SpineFairBench
    collection: >-
      `spinefairbench prepare --images` rendered each file to 8-bit grey. Age, sex and labels come from the
      owner's table or, for age and sex, the DICOM header.
    limitations: >-
      There are no edited images, so age and sex can only be stated in the prompt. Labels are as their owner
      gave them, unchecked.
  phantoms:
    name: SpineFairBench phantoms (simulated)
    collection: >-
      `spinefairbench prepare --phantoms` drew each image from a seed, and drew it again at each age and sex.
    limitations: >-
      Phantoms are drawings, for tests and controls. A result on them says nothing about real patients.
  release:
    name: SpineFairBench released pairs, joined to local sources
    collection: >-
      `spinefairbench prepare --artifacts` joined the authors' Stable Diffusion edits, unchanged, to sources
      rendered from local copies of VinDr-SpineXR or BUU-LSPINE. The rendering is the candidate that best
      matches the edits by SSIM.
    limitations: >-
      By the authors' own estimate, the edits move apparent age by 0.05 of the intended 50 years, and the
      probability of female sex by 0.002. Their preprocessing is unpublished, so a source can differ from its
      edit in framing or tone; the worst such pairs are flagged as misaligned.
  generated:
    name: Counterfactual spine radiographs (synthetic, not frozen)
    collection: "`spinefairbench generate` edited each source into each cell with a diffusion model."
    limitations: &edits >-
      An edit can change anatomy, or fail to change apparent age and sex. Quality control rewards similarity
      only, so read any result beside the measured edit strength.
  frozen:
    name: Counterfactual spine radiographs (synthetic, frozen)
    collection: "`spinefairbench freeze` kept the pairs that passed quality control, and checksummed them."
    limitations: *edits

origins:
  own:
    name: Radiographs supplied by the dataset's owner
    terms: The radiographs stay under their owner's terms; no licence is granted here.
    sensitive: >-
      Patients' radiographs, with age and sex where known. No DICOM header is kept, but source ids come from
      file names, patient ids may come from the owner's table, and text burned into the pixels remains.
    biases: The films are whatever the owner supplied, and may represent no population.
  phantom:
    name: Simulated phantoms drawn by SpineFairBench
    terms: The phantoms are under the MIT licence of the software that drew them.
    sensitive: Phantoms hold no patient data; their ages and sexes are simulated.
    biases: Age and sex show in a phantom only in the ways that were drawn into it.
  vindr:
    name: VinDr-SpineXR 1.0.0 (Pham, Nguyen Trung and Nguyen, 2021)
    url: https://physionet.org/content/vindr-spinexr/1.0.0/
    terms: >-
      VinDr-SpineXR is under the PhysioNet Restricted Health Data License 1.5.0: do not pass its images on.
    sensitive: VinDr-SpineXR holds de-identified patients' radiographs, with findings, age and sex.
    biases: VinDr-SpineXR comes from Vietnam, mixes spine regions, and often lacks age or sex.
  buu:
    name: BUU-LSPINE (Klinwichit et al., 2023)
    url: https://services.informatics.buu.ac.th/spine/
    terms: BUU-LSPINE is under an end-user agreement that forbids passing its images on.
    sensitive: BUU-LSPINE holds de-identified patients' radiographs, children's among them, with age and sex.
    biases: BUU-LSPINE comes from Thailand, has two views of each patient, and labels vertebral slips only.
