-- Hierarchical belief propagation.
return require("gpuimg.stereo.propagation")("bp")
