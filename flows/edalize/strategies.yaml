default:
  description: The target's own `tool_options`
