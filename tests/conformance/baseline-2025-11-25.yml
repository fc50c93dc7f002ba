# Required scenarios that no configuration can serve. The run fails if another one fails, or if one of these passes.
server:
  # One answer of a shop has one media type, so it becomes one block.
  - tools-call-mixed-content

  # A REST call has one request and one answer: nothing to report or ask for in between.
  - tools-call-with-progress
  - tools-call-with-logging
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # Capabilities that the gateway does not declare.
  - logging-set-level
  - completion-complete
  - resources-subscribe
  - resources-unsubscribe

# Unscored, and not served either:
#   json-schema-2020-12   wants $ref and allOf kept at the root of an input schema, which real clients refuse.
#   server-sse-polling    checks nothing where a call is answered with JSON.
