title: sitegen examples
baselines:
  ferry-desk: baselines/ferry-desk-first-draft.json
prices:
  authored: {input: 0.50, output: 1.50}  # per million tokens; made up, like the responses
