# A mistake's file holds only what is wrong. For a method, that is a subclass of the same name.
from roots import newton


class Newton(newton.Newton):
    def step(self, x):
        return 2 * x - super().step(x)
