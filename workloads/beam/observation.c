#include "workloads/beam/observation.h"

static ss_status check_rules(const ss_beam_params *params, ss_error *err)
{
    const bool has_file = params->metafits != NULL;
    const char *const excluded = "cannot be set with metafits, which gives it; remove one of them";
    const ss_param_rule rules[] = {
        {has_file && params->delays_given, "delays", excluded},
        {has_file && params->amplitudes_given, "amplitudes", excluded},
        {has_file && params->tiles, "tiles", excluded},
        {has_file && !isnan(params->gps_time_s), "gps_time_s",
         "cannot be set with metafits, which gives the start; time_s counts from there"},
        {!has_file && !params->dead_dipoles, "dead_dipoles",
         "= false needs metafits, whose dead dipoles it mends"}};
    return ss_param_check_rules(rules, SS_COUNT(rules), err);
}

ss_status ss_beam_observation_select(ss_beam_observation *observation, const ss_beam_params *params,
                                     ss_error *err)
{
    if (check_rules(params, err))
        return err->status;
    double start_s = params->gps_time_s, middle_s = 0;
    observation->metafits = NULL;
    observation->dut1_s = 0;
    if (params->metafits) {
        ss_fits_metafits *file = &observation->last_file;
        if (ss_fits_metafits_read(file, params->metafits, err))
            return ss_error_set_parameter(err, "metafits");
        start_s = file->start_gps_s;
        middle_s = file->exposure_s / 2;
        observation->metafits = file;
        observation->dut1_s = file->dut1_s;
    }
    observation->gps_time_s = start_s + (isnan(params->time_s) ? middle_s : params->time_s);
    return SS_OK;
}

void ss_beam_observation_release(ss_beam_observation *observation)
{
    ss_fits_metafits_free(&observation->last_file);
}
