"""What the service refuses, quickly. docs/service.md lists these beside the library's own limits."""

MAX_HEAD_BYTES = 500_000  # of the URL and headers
MAX_BODY_BYTES = 8_000_000
MAX_JSON_VALUES = 1_000_000
MAX_JSON_PARTS = 200_000  # strings; or lists, objects and keys together
MAX_FIELDS = 100  # of a form or a query string
MAX_CHARACTERS = 500_000  # of text in one request
MAX_TEXTS = 10_000
MAX_SENTENCES = 20_000
MAX_SURVEY_CHARACTERS, SURVEY_UNITS = 120_000, 512  # a point with more units gets less text
SURVEYS_KEPT = 4

MAX_REQUESTS_IN_FLIGHT = 1024
MAX_BYTES_IN_FLIGHT = 32_000_000
SMALL_BODY_BYTES = 16_000  # let in even while large ones fill the allowance, and parsed on the event loop
MAX_WAITING_TOKENS = 400_000
RETRY_AFTER_SECONDS = 2
BODY_TIMEOUT_SECONDS = 60

DOWNLOAD_SECONDS = 1800
MAX_DOWNLOAD_BYTES, LEAST_DOWNLOAD_BYTES = 200_000_000, 50_000  # in all; and what any one counts for
