listen: 127.0.0.1:7700
publicUrl: https://agents.example
envFile: proto.env
store: sqlite:/var/lib/proto/tasks.db
tasks: { gracePeriod: 60s }
auth:
  keys:
    team: { key: "${TEAM_KEY}" }
    oncall: { key: "${ONCALL_KEY}", admin: true }
agents:
  coder:
    protocol: acp
    command: [gemini, --acp]
    env: { GEMINI_API_KEY: "${GEMINI_API_KEY}" }
    workspace: { per: conversation, directory: /var/lib/proto/workspaces }
