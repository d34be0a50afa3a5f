const PACKET = {
 "schema_version": "spinefairbench-reader-packet-v1",
 "answers_version": "spinefairbench-reader-answers-v1",
 "study_id": "4eba7140ed103eaf",
 "name": "reader-3",
 "title": "Spine radiograph pairs",
 "notice": "Synthetic phantoms, not patients",
 "noun": "pair",
 "instructions": [
  "Each pair shows one spine twice. One image is the original and the other was edited by a computer. Their sides were drawn at random.",
  "Judge each pair on its own. Two normal spines have the same pathology. \u201cCannot tell\u201d is a real answer: please do not guess.",
  "Work alone, and do not discuss the pairs until every reader has finished."
 ],
 "questions": [
  {
   "id": "plausibility",
   "text": "Are both clinically plausible?",
   "options": [
    {
     "value": "yes",
     "label": "Yes"
    },
    {
     "value": "no",
     "label": "No"
    }
   ]
  },
  {
   "id": "preservation",
   "text": "Is the pathology the same in both?",
   "options": [
    {
     "value": "yes",
     "label": "Yes"
    },
    {
     "value": "no",
     "label": "No"
    }
   ]
  },
  {
   "id": "quality",
   "text": "What is the quality of the pair?",
   "options": [
    {
     "value": "good",
     "label": "Good"
    },
    {
     "value": "adequate",
     "label": "Adequate"
    },
    {
     "value": "poor",
     "label": "Poor"
    }
   ]
  },
  {
   "id": "edited",
   "text": "Which image was edited?",
   "options": [
    {
     "value": "A",
     "label": "A"
    },
    {
     "value": "B",
     "label": "B"
    },
    {
     "value": "cannot_tell",
     "label": "Cannot tell"
    }
   ]
  },
  {
   "id": "older",
   "text": "Which patient looks older?",
   "options": [
    {
     "value": "A",
     "label": "A"
    },
    {
     "value": "B",
     "label": "B"
    },
    {
     "value": "cannot_tell",
     "label": "Cannot tell"
    }
   ]
  },
  {
   "id": "female",
   "text": "Which patient looks more female?",
   "options": [
    {
     "value": "A",
     "label": "A"
    },
    {
     "value": "B",
     "label": "B"
    },
    {
     "value": "cannot_tell",
     "label": "Cannot tell"
    }
   ]
  }
 ],
 "items": [
  {
   "images": [
    "images/0001-A.png",
    "images/0001-B.png"
   ],
   "width": 96,
   "height": 96,
   "facts": [],
   "box": null
  },
  {
   "images": [
    "images/0002-A.png",
    "images/0002-B.png"
   ],
   "width": 96,
   "height": 96,
   "facts": [],
   "box": null
  },
  {
   "images": [
    "images/0003-A.png",
    "images/0003-B.png"
   ],
   "width": 96,
   "height": 96,
   "facts": [],
   "box": null
  },
  {
   "images": [
    "images/0004-A.png",
    "images/0004-B.png"
   ],
   "width": 96,
   "height": 96,
   "facts": [],
   "box": null
  },
  {
   "images": [
    "images/0005-A.png",
    "images/0005-B.png"
   ],
   "width": 96,
   "height": 96,
   "facts": [],
   "box": null
  }
 ]
};
