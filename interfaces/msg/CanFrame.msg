builtin_interfaces/Time stamp
uint32 id
bool extended
bool transmitted  # sent by this stack
uint8[] data
