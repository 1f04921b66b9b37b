version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  # An enum's zero value is the default, as in package pretrain.
  except: [ENUM_ZERO_VALUE_SUFFIX]
breaking:
  use: [WIRE]
