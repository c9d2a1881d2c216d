from lexsense.sense_network import SenseNetwork


class SenseMixture(SenseNetwork):
    KIND = "mixture"
