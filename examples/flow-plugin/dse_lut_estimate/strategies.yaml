default:
  description: ABC's usual script
fast:
  description: The logic mapped as it is written
  fast: true
