"""What the service refuses, quickly. docs/service.md lists these beside the library's own limits."""

MAX_BODY_BYTES = 8_000_000
MAX_CHARACTERS = 500_000  # of text in one request
MAX_TEXTS = 10_000
MAX_SENTENCES = 20_000

MAX_REQUESTS_IN_FLIGHT = 1024
MAX_BYTES_IN_FLIGHT = 32_000_000
MAX_WAITING_TOKENS = 400_000
RETRY_AFTER_SECONDS = 2
BODY_TIMEOUT_SECONDS = 60
