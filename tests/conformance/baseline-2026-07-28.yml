# Required scenarios that no configuration can serve. The run fails if another one fails, or if one of these passes.
server:
  # One answer of a shop has one media type, so it becomes one block.
  - tools-call-mixed-content

  # A REST call has one request and one answer: no progress to report in between.
  - tools-call-with-progress

  # A capability that the gateway does not declare.
  - completion-complete

  # No tool needs sampling or any other capability of the client, so none can be missing.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400

  # A declared tool or prompt never asks the client for more input.
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-request-state
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-non-tool-request
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-capability-check
  - input-required-result-validate-input

# Unscored, and not served either:
#   json-schema-2020-12   wants $ref and allOf kept at the root of an input schema, which real clients refuse.
#   tasks-*, sep-2640-*   extensions that the gateway does not declare.
