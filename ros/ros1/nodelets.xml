<library path="lib/libpcl_learned_nodelets">
  <class name="pcl_learned/SDFLearnedFilter" type="pcl_learned_ros::SDFLearnedFilter" base_class_type="nodelet::Nodelet">
    <description>Removes noise from a cloud or a depth frame.</description>
  </class>
  <class name="pcl_learned/MLS2SharpSurface" type="pcl_learned_ros::MLS2SharpSurface" base_class_type="nodelet::Nodelet">
    <description>Reconstructs a surface with its sharp edges, and publishes its feature curves.</description>
  </class>
</library>
