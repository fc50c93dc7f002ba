# The fixtures that the official suite asks for by name, from configuration alone.

listen: ${LISTEN}

upstreams:
  # On Shopware an endpoint keeps sessions, which two legacy scenarios need.
  fixture: { platform: shopware, url: "${FIXTURE_URL}", accessKey: SWSCCONFORMANCE }

endpoints:
  /mcp:
    upstream: fixture
    rateLimit: false

    mcpResources:
      text: { uri: "test://static-text", description: A text., text: Returns are free. }
      picture: { uri: "test://static-binary", description: A picture., mimeType: image/png, request: GET /picture }
      record: { uri: "test://template/{id}/data", description: A record by its id., request: "GET /records/{id}" }

    prompts:
      test_simple_prompt: { description: Plain text., text: Suggest a gift. }
      test_prompt_with_arguments:
        description: Text with arguments.
        arguments: [{ name: arg1, required: true }, { name: arg2, required: true }]
        text: Compare {{arg1}} with {{arg2}}.
      test_prompt_with_embedded_resource:
        description: Text after a resource.
        arguments: [{ name: resourceUri, required: true }]
        text: Does this agree with {{resourceUri}}?
        attach: [text]
      test_prompt_with_image: { description: Text after a picture., text: What is this?, attach: [picture] }

    # Last, since the fixture adds a tool by appending a line.
    tools:
      test_simple_text: { description: Answers with text., request: GET /text }
      test_image_content: { description: Answers with a picture., request: GET /picture }
      test_audio_content: { description: Answers with a sound., request: GET /sound }
      test_embedded_resource: { description: Answers with a document., request: GET /document }
      test_error_handling: { description: Fails., request: GET /failure }
      test_logging_tool: { description: Answers without log messages., request: GET /text }
      test_streaming_elicitation: { description: Answers without requests of its own., request: GET /text }
      test_input_required_result_elicitation: { description: Ignores input that it did not ask for., request: GET /text }
      test_trigger_tool_change: { description: Has the fixture add a tool., request: POST /tools }
      test_mirrored_header:
        description: Has an argument that a header repeats.
        request: GET /text
        parameters: [{ name: region, schema: { type: string, x-mcp-header: Region } }]
