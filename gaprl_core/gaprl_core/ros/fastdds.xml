<?xml version="1.0" encoding="UTF-8"?>
<!-- For a process that publishes depth. Fast DDS's own shared memory holds 512 kB, so part of a
     larger image is lost and sent again, 10 ms later. Its other transports are left as they are. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy</transport_id>
      <type>SHM</type>
      <segment_size>8000000</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="gaprl" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>roomy</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
