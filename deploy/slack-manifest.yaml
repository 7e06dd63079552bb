# Paste this at https://api.slack.com/apps, under "Create New App", "From a manifest". docs/slack.md has the steps.
display_information:
  name: Earshot
  description: Alerts when AI agents report that your API is broken
features:
  bot_user:
    display_name: Earshot
oauth_config:
  scopes:
    bot:
      - chat:write # post and edit alerts
      - channels:history # find its own message again after a timeout, so that it never posts twice
      - channels:read # resolve a channel's name, and check membership
      - groups:history # the same two, for private channels
      - groups:read
      - users:read # keep guests, bots and outsiders from using the buttons
settings:
  interactivity:
    is_enabled: true
    # For HTTP callbacks, set this and turn Socket Mode off.
    # request_url: https://earshot.example.com/hooks/slack
  socket_mode_enabled: true
  token_rotation_enabled: false
