<launch>
  <arg name="input" doc="The topic of clouds"/>
  <arg name="name" default="filter" doc="The results appear under NAME/"/>
  <arg name="manager" default="" doc="A running nodelet manager. Empty: a standalone process"/>

  <node name="$(arg name)" pkg="nodelet" type="nodelet" output="screen"
        args="$(eval ('load' if manager else 'standalone') + ' pcl_learned/SDFLearnedFilter ' + manager)">
    <remap from="~input" to="$(arg input)"/>
  </node>
</launch>
