default:
  description: The target's own `settings`
