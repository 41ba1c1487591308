<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on one computer. Its default shared-memory segment is smaller than one camera frame,
     which pushes images and clouds through UDP fragments and loses most best-effort ones. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
      <!-- When a subscriber dies, its publishers block for this long. The default second would
           stall the CAN loop until the kit let go. -->
      <healthy_check_timeout_ms>45</healthy_check_timeout_ms>
      <maxMessageSize>8388608</maxMessageSize>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>datagrams</transport_id>
      <type>UDPv4</type>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="guardian" is_default_profile="true">
    <rtps>
      <!-- By default a process that misses another's first half second of calls waits 3 s for the next. -->
      <builtin>
        <discovery_config>
          <initialAnnouncements>
            <count>20</count>
            <period><sec>0</sec><nanosec>150000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>datagrams</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
