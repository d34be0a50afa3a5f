const PACKET = {
 "schema_version": "spinefairbench-reader-packet-v1",
 "answers_version": "spinefairbench-reader-answers-v1",
 "study_id": "ae9c034b5a46200b",
 "name": "reader-2-sitting-3",
 "title": "Reading spine radiographs",
 "notice": "Synthetic phantoms, not patients",
 "noun": "image",
 "instructions": [
  "Say whether you can see the named finding. Part of an image may be blacked out: answer from what is left, and do not infer the finding from the black patch.",
  "There are three sittings. Leave at least five days between them, and do not look back at an earlier one.",
  "Work alone, and do not discuss the images until every reader has finished."
 ],
 "questions": [
  {
   "id": "present",
   "text": "Can you see this finding?",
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
   "id": "confidence",
   "text": "How sure are you, from 1 (guessing) to 5 (certain)?",
   "options": [
    {
     "value": "1",
     "label": "1"
    },
    {
     "value": "2",
     "label": "2"
    },
    {
     "value": "3",
     "label": "3"
    },
    {
     "value": "4",
     "label": "4"
    },
    {
     "value": "5",
     "label": "5"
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
   "box": null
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
   "box": null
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
   "box": null
  }
 ]
};
