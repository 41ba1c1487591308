string kind          # one of guardian_core.dangers.Danger
int8 side            # 1 for left, -1 for right, 0 for neither
float64 probability
