"""The NAOqi services. Their methods keep NAOqi's names, and a restart of NAOqi makes them anew."""
