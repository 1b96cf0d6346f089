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
    ss_fits_metafits *file = params->metafits ? &observation->last_file : NULL;
    if (check_rules(params, err))
        return err->status;
    if (file && ss_fits_metafits_read(file, params->metafits, err))
        return ss_error_set_parameter(err, "metafits");
    const double start_s = file ? file->start_gps_s : params->gps_time_s,
                 middle_s = file ? file->exposure_s / 2 : 0;
    observation->metafits = file;
    observation->gps_time_s = start_s + (isnan(params->time_s) ? middle_s : params->time_s);
    observation->dut1_s = file ? file->dut1_s : 0;
    return SS_OK;
}

void ss_beam_observation_release(ss_beam_observation *observation)
{
    ss_fits_metafits_free(&observation->last_file);
}
