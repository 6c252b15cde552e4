"""The path of a request. `translator` is the way in, and each stage knows only the ones before it.

planning    texts and options          ->  a Plan: its Settings, and a PlannedSentence for each sentence
scheduler   sentences of many plans    ->  batches, which a worker takes through `batch`:
  decoding    each sentence            ->  an Attempt: the Drafts that the search found
  retrying    those that fail a check  ->  another attempt, in later batches of their own
  repairing   each attempt             ->  a Finished sentence
assembly    the finished sentences     ->  a Translation of each text

`inspector` has the tools that look inside. Their work goes through the same scheduler, in `jobs` of several stages.
"""
