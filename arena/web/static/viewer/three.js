export * from "../vendor/three/three.module.min.js";
