"""LoG, the local grasp detector: each region of points in, its best grasps out."""
