-- Belief propagation in constant space.
return require("gpuimg.stereo.propagation")("csbp")
