//! From the shop's answer to a result.

mod headers;
mod reported;

use serde_json::{Value, json};

use crate::support::{Gateway, MockAnswer, assert_contains, config, mocked};

const TOOLS: &str = "
    tools:
      read: { request: GET /thing }
      write: { request: POST /thing }";
const NOTICE: &str = "<br />\n<b>Deprecated</b>:  Old {x} in <b>/srv/shop/Totals.php</b> on line <b>41</b><br />\n";

#[tokio::test]
async fn json_becomes_an_object_in_both_places_with_every_digit() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    let cases = [
        ("application/json", "{\n\t\"a\": 1.10, \"b\": \"\\\"ö\"\r\n}", "{\n\t\"a\": 1.10, \"b\": \"\\\"ö\"\r\n}"),
        ("application/json", "\u{feff}\u{feff} [340434161094042557891]\n", r#"{"items":[340434161094042557891]}"#),
        ("application/json", "\"id-7\"", r#"{"value":"id-7"}"#),
        ("application/json", "", "{}"),
        ("application/json", "{\"a\":\"<!--\"}\n<!-- cached }\n--> <!-- 3 ms -->\n", r#"{"a":"<!--"}"#),
        ("text/html", "<!-- hit -->\"id-7\"<!-- 3 ms -->", r#"{"value":"id-7"}"#),
        ("text/html; charset=UTF-8", r#"{"from":"php"}"#, r#"{"from":"php"}"#),
    ];
    for (media_type, body, expected) in cases {
        shop.answer(MockAnswer::new(200, media_type, body));
        let reply = client.call("read", json!({})).await;
        assert_eq!(reply.text(), expected);
        assert_contains(&reply.body, &[&format!(r#""structuredContent":{expected},"isError":false"#)]);
    }
}

#[tokio::test]
async fn other_answers_are_text_by_their_charset_or_an_image() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    shop.answer(MockAnswer::new(200, "text/csv; charset=\"ISO-8859-1\"", &b"\xd6l;3"[..]));
    let reply = client.call("read", json!({})).await;
    assert_eq!((reply.text(), reply.structured()), ("Öl;3", &Value::Null));

    shop.answer(MockAnswer::new(200, "image/png", &b"\x89PNG"[..]));
    let image = json!([{ "type": "image", "data": "iVBORw==", "mimeType": "image/png" }]);
    assert_eq!(client.call("read", json!({})).await.result()["content"], image);
}

#[tokio::test]
async fn a_page_fails_a_read_and_leaves_a_write_in_doubt() {
    let (_gateway, shop, client) = mocked("platform: rest, maxAnswerBytes: 100", TOOLS).await;
    shop.answer(MockAnswer::new(200, "text/html", "<!DOCTYPE html><p>Welcome"));
    assert_contains(client.failing("read", json!({})).await["message"].as_str().unwrap(), &["`url`"]);
    shop.answer(MockAnswer::new(202, "text/html", "<!DOCTYPE html><p>Checking your browser"));
    assert_contains(&client.failing("write", json!({})).await.to_string(), &["bot check", "outcome is unknown"]);
    for body in ["{\"order\":1}Warning".to_owned(), "x".repeat(101)] {
        shop.answer(MockAnswer::new(201, "application/json", body));
        assert_eq!(client.call("write", json!({})).await.result()["isError"], false);
    }
}

#[tokio::test]
async fn errors_keep_the_shops_words_and_lose_its_internals() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    let route = format!("No route found for \"GET {}/thing\"", shop.url);
    let cases = [
        (
            MockAnswer::json(404, json!({ "errors": [{ "detail": route, "meta": { "trace": ["x"] } }] })),
            "No route found for \"GET /thing\"",
        ),
        (
            MockAnswer::json(
                400,
                json!({ "message": "\"%field\" is %1.", "parameters": { "field": "sku" }, "trace": "#0 /x" }),
            ),
            "\"sku\" is %1.",
        ),
        (
            MockAnswer::json(422, json!({ "errors": { "email": ["Must be < 5 > 2.", "Is taken."] } })),
            "email: Must be < 5 > 2. email: Is taken.",
        ),
        (
            MockAnswer::json(400, json!({ "error": "invalid_grant", "error_description": "<b>Wrong</b> code" })),
            "Wrong code",
        ),
        (
            MockAnswer::new(500, "text/plain", "No db at 10.0.0.5:3306 in /srv/shop/Db.php:7\nStack trace:\n#0 {main}"),
            "No db at [address]",
        ),
        (MockAnswer::new(503, "text/html", "<html><title>Back soon</title><style>p{}</style>"), "Back soon"),
        (MockAnswer::new(429, "text/plain", "").with("retry-after", "7"), "Too Many Requests. Retry in 7 seconds."),
        (
            MockAnswer::json(422, json!({ "detail": [{ "loc": ["body", "n"], "msg": "Not array<string>" }] })),
            "n: Not array<string>",
        ),
        (MockAnswer::json(400, json!({ "qty": ["Too low."] })), "qty: Too low."),
        (
            MockAnswer::json(
                400,
                json!({ "message": "Failed.", "errors": { "children": { "zip": { "errors": ["Blank."] } } } }),
            ),
            "Failed. zip: Blank.",
        ),
        (
            MockAnswer::json(
                400,
                json!({ "title": "Invalid.", "invalid-params": [{ "name": "age", "reason": "Negative." }] }),
            ),
            "Invalid. age: Negative.",
        ),
        (MockAnswer::json(503, json!({ "data": [{ "attributes": { "message": "No search." } }] })), "No search."),
        (MockAnswer::new(422, "text/html", format!("{NOTICE}{{\"detail\":\"Too many.\"}}")), "Too many."),
    ];
    for (answer, message) in cases {
        shop.answer(answer);
        let error = client.failing("read", json!({})).await;
        assert_eq!(error["message"], message);
        assert!(!error.to_string().contains("trace") && !error.to_string().contains("127.0.0.1"), "{error}");
    }
}

#[tokio::test]
async fn a_redirect_is_an_error_and_is_not_followed() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    shop.answer(MockAnswer::json(302, "").with("location", &format!("{}/login", shop.url)));
    assert_eq!((&client.failing("read", json!({})).await["statusCode"], shop.count()), (&json!(302), 1));
}

#[tokio::test]
async fn no_answer_is_502_or_504_and_a_write_says_whether_it_may_have_arrived() {
    let (_gateway, shop, client) = mocked("platform: rest, timeout: 1s", TOOLS).await;
    for (answer, status) in [
        (MockAnswer::hang_up(), 502),
        (MockAnswer::json(200, "{}").after(30_000), 504),
        (MockAnswer::json(504, ""), 504),
    ] {
        shop.answer(answer);
        let (read, write) = tokio::join!(client.failing("read", json!({})), client.failing("write", json!({})));
        assert_eq!([&read["statusCode"], &write["statusCode"]], [status; 2]);
        assert!(!read.to_string().contains("unknown"));
        assert_contains(&write.to_string(), &["outcome is unknown", "Do not repeat it"]);
    }
    let nowhere = Gateway::start("http://127.0.0.1:9", &config("platform: rest", TOOLS)).await;
    let error = nowhere.client("/mcp").failing("write", json!({})).await;
    assert_contains(&error.to_string(), &["502", "never sent"]);
}

#[tokio::test]
async fn long_results_are_cut_by_default_except_on_rest() {
    let list = json!({ "total": 3000, "elements": vec![json!({ "name": "x".repeat(50) }); 3000] });
    for (platform, is_cut) in [("platform: spryker", true), ("platform: rest", false)] {
        let (_gateway, shop, client) =
            mocked(platform, "\n    tools: { read: { request: GET /thing, parameters: [{ name: limit }] } }").await;
        shop.answer(MockAnswer::json(200, &list));
        let reply = client.call("read", json!({})).await;
        assert_eq!((reply.text().len() <= 100_000, &reply.structured()["total"]), (is_cut, &json!(3000)));
        if is_cut {
            assert_contains(
                &reply.structured()["_truncated"].to_string(),
                &["$.elements", "\"of\":3000", "arguments limit"],
            );
        }
    }
}

#[tokio::test]
async fn json_that_stops_before_its_end_is_not_passed_on() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    for cut in [r#"{"items":[1,2"#, r#"[{"a":1},{"b":[2]}"#, r#"{"a":{"b":1},"name":"Te"#] {
        shop.answer(MockAnswer::json(200, cut));
        assert_contains(&client.failing("read", json!({})).await.to_string(), &["502", "not valid JSON"]);
        assert_contains(client.call("write", json!({})).await.text(), &["accepted", "Do not repeat"]);
    }
    for text in ["{\"a\":1}\n{\"a\":2}", "[info] done"] {
        shop.answer(MockAnswer::json(200, text));
        assert_eq!(client.call("read", json!({})).await.text(), text);
    }
}

#[tokio::test]
async fn json_among_php_notices_is_json_and_a_fatal_error_is_a_failure() {
    let endpoint = format!("{TOOLS}\n      pick: {{ request: GET /thing, select: {{ a: $.a }} }}");
    let (_gateway, shop, client) = mocked("platform: rest", &endpoint).await;
    shop.answer(MockAnswer::new(
        200,
        "text/html",
        format!("{NOTICE}{NOTICE}{{\"a\":1,\"cost\":2}}\nWarning: x in /a.php on line 2\n"),
    ));
    assert_eq!(client.ok("pick", json!({})).await, json!({ "a": 1 }));
    shop.answer(MockAnswer::json(200, r#"{"a":1,"cost":2,"#));
    assert!(!client.failing("pick", json!({})).await.to_string().contains("cost"));

    shop.answer(MockAnswer::new(200, "text/html", "<br />\n<b>Fatal error</b>:  Uncaught PDOException in /srv/Db.php"));
    assert!(!client.failing("read", json!({})).await.to_string().contains("Db.php"));
    assert_contains(&client.failing("write", json!({})).await.to_string(), &["outcome is unknown"]);
}

#[tokio::test]
async fn a_compression_that_was_not_asked_for_is_never_passed_on_as_text() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    shop.answer(MockAnswer::new(200, "application/json", &b"(\xb5/\xfd"[..]).with("content-encoding", "zstd"));
    assert_eq!(client.failing("read", json!({})).await["statusCode"], 502);
}

#[tokio::test]
async fn an_xml_error_keeps_its_messages_and_codes() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    let entry =
        |code, text| format!("<error><code><![CDATA[{code}]]></code><message><![CDATA[{text}]]></message></error>");
    let listed = format!("<shop><errors>{}{}</errors></shop>", entry(12, "Needs 1 < n & more."), entry(13, "No SKU."));
    for (media_type, body, message, code) in [
        ("text/xml", listed.as_str(), "Needs 1 < n & more. No SKU.", json!("12")),
        (
            "application/xml",
            "<r><message>&quot;a&quot; &#246;</message><trace>#0 x</trace></r>",
            "\"a\" ö",
            json!(null),
        ),
        ("text/html", "<e><message>&Ouml;l <![CDATA[&amp;]]></message></e>", "Öl &amp;", json!(null)),
        ("text/html", "<?xml version=\"1.0\"?>\n<error code=\"7\" message=\"Sold out\"/>", "Sold out", json!("7")),
        (
            "text/xml",
            "<s:Fault><faultcode>C</faultcode><faultstring xml:lang=\"en\">No</faultstring></s:Fault>",
            "No",
            json!("C"),
        ),
        ("text/xml", "<?xml version=\"1.0\"?><result><zip>Is blank.</zip></result>", "zip: Is blank.", json!(null)),
    ] {
        shop.answer(MockAnswer::new(400, media_type, body.to_owned()));
        let error = client.failing("read", json!({})).await;
        assert_eq!([&error["message"], &error["code"]], [&json!(message), &code]);
    }
}

#[tokio::test]
async fn text_that_is_not_valid_in_its_charset_is_never_passed_on() {
    let latin = |status, media_type| MockAnswer::new(status, media_type, &b"{\"message\":\"\xd6l\"}"[..]);
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    for (answer, tool, is_error) in [
        (latin(200, "application/json"), "read", true),
        (latin(200, "text/plain; charset=utf-8"), "read", true),
        (latin(422, "application/json"), "read", true),
        (latin(201, "application/json"), "write", false),
        (MockAnswer::new(200, "application/json", &b"{\"success\":false,\"error\":\"\xd6\"}"[..]), "write", true),
    ] {
        shop.answer(answer);
        let reply = client.call(tool, json!({})).await;
        assert_eq!(reply.result()["isError"], is_error, "{}", reply.body);
        assert!(reply.text().contains("`charset`") && !reply.body.contains('\u{fffd}'), "{}", reply.body);
    }

    let (_gateway, shop, client) = mocked("platform: rest, charset: latin1", TOOLS).await;
    let labelled = MockAnswer::new(200, "application/json; charset=UTF-8", r#"{"message":"Öl"}"#);
    for answer in [latin(200, "application/json"), latin(422, "application/json"), labelled] {
        shop.answer(answer);
        assert_eq!(client.call("read", json!({})).await.structured()["message"], "Öl");
    }
}

#[tokio::test]
async fn neither_a_comment_in_another_charset_nor_an_ascii_label_garbles_json() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    for answer in [
        MockAnswer::new(200, "application/json", &b"{\"a\":\"\xc3\x96\"}<!-- 3. M\xe4rz -->"[..]),
        MockAnswer::new(200, "application/json; charset=US-ASCII", r#"{"a":"Ö"}"#),
    ] {
        shop.answer(answer);
        assert_eq!(client.ok("read", json!({})).await, json!({ "a": "Ö" }));
    }
}
