WARC/1.0
WARC-Type: metadata
WARC-Target-URI: <http://a.org/>
WARC-Date: 2024-05-01T12:00:00Z
Content-Type: application/json
Content-Length: 284

{"Envelope": {"WARC-Header-Metadata": {"WARC-Date": "2024-05-01"}, "Payload-Metadata": {"HTTP-Response-Metadata": {"Response-Message": {"Status": "200"}, "Headers": {"Content-Type": "text/html"}, "HTML-Metadata": {"Head": {"Base": "/"}, "Links": [{"path": "A@/href", "url": "x"}]}}}}}

