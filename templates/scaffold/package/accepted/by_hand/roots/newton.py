from . import base, slopes


class Newton(base.Solver):
    h = 1e-4

    def step(self, x):
        slope = slopes.central_difference(self.f, x, self.h)
        return (slope * x - self.f(x)) / slope
