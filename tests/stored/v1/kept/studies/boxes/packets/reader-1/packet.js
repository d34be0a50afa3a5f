const PACKET = {
 "schema_version": "spinefairbench-reader-packet-v1",
 "answers_version": "spinefairbench-reader-answers-v1",
 "study_id": "deccae9bc63e255a",
 "name": "reader-1",
 "title": "Boxes around spinal findings",
 "notice": "Synthetic phantoms, not patients",
 "noun": "image",
 "instructions": [
  "Each image has a box that is meant to cover one named finding.",
  "Accurate: the box covers the finding. Partial: some of the finding lies outside it. Inaccurate: the finding is elsewhere, or absent.",
  "Work alone, and do not discuss the images until every reader has finished."
 ],
 "questions": [
  {
   "id": "box",
   "text": "How well does the box cover the finding?",
   "options": [
    {
     "value": "accurate",
     "label": "Accurate"
    },
    {
     "value": "partial",
     "label": "Partial"
    },
    {
     "value": "inaccurate",
     "label": "Inaccurate"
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
    "images/0001-A.png"
   ],
   "width": 96,
   "height": 96,
   "facts": [
    [
     "Finding",
     "Osteophytes"
    ]
   ],
   "box": [
    0.3169642857142857,
    0.2544642857142857,
    0.41517857142857145,
    0.4017857142857143
   ]
  },
  {
   "images": [
    "images/0002-A.png"
   ],
   "width": 96,
   "height": 96,
   "facts": [
    [
     "Finding",
     "Spondylolisthesis"
    ]
   ],
   "box": [
    0.32142857142857145,
    0.6294642857142857,
    0.59375,
    0.8125
   ]
  },
  {
   "images": [
    "images/0003-A.png"
   ],
   "width": 96,
   "height": 96,
   "facts": [
    [
     "Finding",
     "Surgical implant"
    ]
   ],
   "box": [
    0.42410714285714285,
    0.48214285714285715,
    0.7276785714285714,
    0.7366071428571429
   ]
  }
 ]
};
