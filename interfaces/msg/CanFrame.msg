builtin_interfaces/Time stamp
uint8 bus
uint32 id
bool extended
bool transmitted  # sent by this stack
uint8[] data
