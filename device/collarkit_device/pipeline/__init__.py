"""The kernels that a generated model calls. A board loads only those that its model needs."""
