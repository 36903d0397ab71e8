"""Makes the calls that stdin lists with the SDK argv[1], at the gateway argv[2]. One stream may be open."""

import gc
import json
import sys

if sys.argv[1] == "agntcy":
    from agntcy_acp import ACPClient, ApiClientConfiguration

    client = ACPClient(configuration=ApiClientConfiguration(host=f"{sys.argv[2]}/agntcy"))

    def call(method, arguments):
        return getattr(client, method)(**arguments)

    def plain(reply):
        return reply and reply.to_dict()
else:
    import dashscope

    assert dashscope.base_http_api_url.startswith(sys.argv[2])

    def call(method, arguments):
        return getattr(dashscope, method).call(**arguments)

    def plain(reply):
        return reply and {key: reply[key] for key in ("status_code", "message", "output")}


gc.freeze()
stream = None
for line in sys.stdin:
    verb, *given = json.loads(line)
    result = None
    try:
        if verb == "call":
            result = plain(call(*given))
        elif verb == "open":
            stream = call(*given)
        elif verb == "next":
            result = plain(next(stream, None))
        else:
            # Neither SDK has a way to leave a stream but to let go of it.
            stream = None
            gc.collect()
        print(json.dumps({"result": result}, default=str), flush=True)
    except Exception as error:
        print(json.dumps({"error": str(error)}), flush=True)
